# Writes the files beside it: simulated log2 values, and what limma 3.54.1 makes of them.
# Rscript expected.R
library(limma)
set.seed(1)

study <- function(name, sheet, blocks = NULL, even = FALSE, gaps = 0) {
  sheet <- data.frame(sample = sprintf("s%02d", seq_len(nrow(sheet))), sheet)
  tested <- if (is.null(sheet$dose)) "class" else "I((as.integer(factor(dose)) - 1) / 3)"
  design <- model.matrix(reformulate(c(tested, blocks)), sheet)
  columns <- which(attr(design, "assign") == 1)
  n <- 30
  effects <- matrix(rnorm(n * ncol(design), sd = 0.5), n)
  effects[, 1] <- runif(n, 6, 12)
  effects[-(1:6), columns] <- 0
  noise <- matrix(rnorm(n * nrow(sheet)), n)
  if (even) noise <- noise / sqrt(rowMeans(noise^2)) / 4 else noise <- noise * sqrt(0.2 / rchisq(n, 5))
  x <- round(effects %*% t(design) + noise, 4)
  if (gaps) x[sample(length(x), gaps)] <- NA
  rownames(x) <- sprintf("f%02d", 1:n)
  fit <- eBayes(lmFit(x, design))
  top <- topTable(fit, columns, number = n, sort.by = "none", confint = TRUE)
  top <- top[intersect(c("logFC", "CI.L", "CI.R", "t", "F", "P.Value", "adj.P.Val"), names(top))]
  if (gaps) top <- data.frame(top[1], unscaled = fit$stdev.unscaled[, columns], sigma = fit$sigma, df = fit$df.residual)
  write.csv(data.frame(sheet, t(x)), paste0(name, ".csv"), row.names = FALSE, quote = FALSE)
  write.csv(signif(top, 10), paste0(name, "_expected.csv"), quote = FALSE)
  cat(name, "prior df", fit$df.prior, "\n")
}

two <- c("control", "treated")
three <- c("control", "drug", "heat")
study("unpaired", data.frame(class = rep(two, c(3, 4))))
study("paired", data.frame(class = two, patient = rep(paste0("p", 1:4), each = 2)), "patient")
study("batches", data.frame(class = rep(two, each = 5), batch = c("a", "a", "a", "b", "c", "a", "b", "b", "c", "c")), "batch")
study("three", data.frame(class = three, batch = rep(c("a", "b"), c(6, 3))), "batch")
study("even", data.frame(class = rep(two, 3)), even = TRUE)
study("even_three", data.frame(class = rep(three, 2)), even = TRUE)
study("trend", data.frame(dose = rep(c(0, 1, 10, 100), 2), batch = rep(c("a", "b"), each = 4)), "batch")
study("gaps", data.frame(class = rep(two, c(4, 5))), gaps = 55)
study("pair_gaps", data.frame(class = two, patient = rep(paste0("p", 1:6), each = 2)), "patient", gaps = 55)
