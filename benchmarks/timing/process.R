# From raw files to a peak table with the settings of MALDIquant's tutorial:
# Rscript process.R FOLDER OUT.csv
options(warn = -1)
suppressMessages({
  library(MALDIquant)
  library(MALDIquantForeign)
})
args <- commandArgs(trailingOnly = TRUE)
spectra <- transformIntensity(import(args[1], verbose = FALSE), method = "sqrt")
spectra <- smoothIntensity(spectra, method = "SavitzkyGolay", halfWindowSize = 10)
spectra <- removeBaseline(spectra, method = "SNIP", iterations = 100)
spectra <- calibrateIntensity(spectra, method = "TIC")
spectra <- alignSpectra(spectra, halfWindowSize = 20, SNR = 2, tolerance = 0.002, warpingMethod = "lowess")
peaks <- detectPeaks(spectra, method = "MAD", halfWindowSize = 20, SNR = 2)
peaks <- filterPeaks(binPeaks(peaks, tolerance = 0.002), minFrequency = 0.25)
write.csv(intensityMatrix(peaks, spectra), args[2])
