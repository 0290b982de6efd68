"""Decision records, postmortems and runbooks become memories."""
