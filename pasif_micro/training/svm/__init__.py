"""Train the splice site SVM."""
