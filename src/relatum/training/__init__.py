"""What every LightningModule and LightningDataModule shares."""
