"""The server: the web application, its janitor, and running them."""
