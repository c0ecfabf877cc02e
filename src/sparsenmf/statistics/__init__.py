"""What the components and groups mean: markers, associations, survival and topics."""
