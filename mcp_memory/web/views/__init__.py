"""What the page asks for, as plain data. Each module serves one part of it."""
