"""What happens around the resolvers of any operation: validation, cost, errors and metrics."""
