"""What is found about the components and the groups: markers, associations and tests."""
