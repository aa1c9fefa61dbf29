"""Every fitter. Nothing that predicts imports from here; `chain` joins the microtools' steps."""
