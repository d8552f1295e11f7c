"""The tracker that runs MediaPipe's body and hand models."""
