"""Reading teams, people and components from the files that a company has, and merging them into its org."""
