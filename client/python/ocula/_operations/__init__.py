"""Each operation's arguments, request and result. These functions become the clients' methods."""
