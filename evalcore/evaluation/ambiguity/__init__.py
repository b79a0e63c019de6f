"""What a file made certain, and what it leaves open."""
