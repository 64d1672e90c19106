"""Pictures, video, charts and the browser viewer."""
