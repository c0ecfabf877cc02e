"""All that only a user's matrix needs. The reproduction of the papers imports none of it."""
