"""Conclusions as data: what was compared, the evidence and the outcome. Sections word them."""
