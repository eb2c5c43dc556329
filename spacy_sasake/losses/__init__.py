"""The components' loss functions, in torch. Imported only to train."""
