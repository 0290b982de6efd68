"""The GraphQL types and inputs, by subject. Fields resolve on the core's records."""
