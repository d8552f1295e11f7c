"""Scoring very many spans by the hands' paths alone, for spotting without joints."""
