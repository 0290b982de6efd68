"""Rooms: where peer agents negotiate one plan, which then becomes memory."""
