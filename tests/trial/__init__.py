"""Random scenes on which lambert's true and stated errors are measured."""
