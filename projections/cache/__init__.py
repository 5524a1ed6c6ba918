"""What is stored to spare readers a whole replay. All of it can be made again from the events."""
