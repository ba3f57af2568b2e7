# MALDIquant's side of preprocessing.py and speed.py: Rscript preprocessing.R time|peaks FILE POINTS [SNR ...]
options(warn = -1)
suppressMessages(library(MALDIquant))
args <- commandArgs(trailingOnly = TRUE)
values <- matrix(readBin(args[2], "double", file.size(args[2]) / 8), nrow = as.integer(args[3]))
raw <- lapply(2:ncol(values), function(i) createMassSpectrum(values[, 1], values[, i]))
rm(values)

prepare <- function(spectra) {
  spectra <- transformIntensity(spectra, method = "sqrt")
  spectra <- smoothIntensity(spectra, method = "SavitzkyGolay", halfWindowSize = 10)
  calibrateIntensity(removeBaseline(spectra, method = "SNIP", iterations = 100), method = "TIC")
}
detect <- function(spectra, snr) detectPeaks(spectra, method = "MAD", halfWindowSize = 20, SNR = snr)

if (args[1] == "time") {
  seconds <- replicate(7, sum(system.time(detect(prepare(raw), 2))[1:2]))
  cat(1000 * seconds / length(raw), "\n")
} else {
  spectra <- prepare(lapply(raw, function(s) s[mass(s) >= 700]))  # past the simulated matrix
  if (length(spectra) > 1) {
    # Where its alignment aborts, the spectra stay as they are.
    spectra <- tryCatch(
      alignSpectra(spectra, halfWindowSize = 20, SNR = 2, tolerance = 0.002, warpingMethod = "lowess"),
      error = function(e) spectra
    )
  }
  found <- detect(spectra, 2)
  for (least in as.numeric(args[-(1:3)])) {
    peaks <- lapply(found, function(p) p[snr(p) >= least])
    if (length(peaks) > 1) peaks <- filterPeaks(binPeaks(peaks, tolerance = 0.002), minFrequency = 0.25)
    cat(sort(unique(unlist(lapply(peaks, mass)))), "\n")
  }
}
