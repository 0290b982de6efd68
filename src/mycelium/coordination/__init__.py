"""Live coordination: presence, overlaps, questions and change notices."""
