"""The slider with its matrix and curves, for the dashboard and the HTML report alike."""
