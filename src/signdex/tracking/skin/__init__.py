"""The epenthesis paper's hand tracker (sections 2.1 and 2.2), which needs no downloaded model."""
