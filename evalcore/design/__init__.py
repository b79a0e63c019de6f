"""The sampling design: how rows stand for the population. Only this package works out a variance
or a replicate."""
