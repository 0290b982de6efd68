"""The server: the web application, and running it."""
