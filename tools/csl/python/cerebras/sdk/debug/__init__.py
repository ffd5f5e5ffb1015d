"""Reading what a program left in memory."""
