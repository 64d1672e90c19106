"""Put any mocap on any rigged body with every touch kept."""
