"""What turns scores into actions: choosing a policy, applying it and exporting it."""
