# The subgroups stage in tuned R. It takes the same short cuts: the interaction comes from three one-column fits,
# and complementary subgroups share them.
# usage: Rscript subgroups.R FOLDER GENES; prints the seconds taken, and saves its answers in FOLDER.
suppressMessages({library(data.table); library(survival); library(parallel)})
arguments <- commandArgs(TRUE)
here <- function(name) file.path(arguments[1], name)
tumors <- fread(here("sides.csv"))
genes <- as.integer(arguments[2])
values <- matrix(readBin(here("genes.f32"), "numeric", nrow(tumors) * genes, size = 4), nrow(tumors))
control <- coxph.control()

seconds <- system.time({
  sides <- as.list(tumors[, !c("years", "event")])
  splits <- sides[!duplicated(lapply(sides, function(side) side == side[!is.na(side)][1]))]
  by_time <- order(tumors$years, na.last = NA)
  outcome <- Surv(tumors$years, tumors$event)
  model <- function(rows, strata = NULL) list(rows = rows, y = outcome[rows], strata = strata)
  models <- lapply(splits, function(side) {
    outside <- by_time[side[by_time] %in% FALSE]
    inside <- by_time[side[by_time] %in% TRUE]
    list(model(inside), model(outside), model(c(outside, inside), rep(1:2, c(length(outside), length(inside)))))
  })
  fit <- function(x, model, start = 0) {
    if (anyNA(x)) {
      kept <- !is.na(x[model$rows])
      model <- list(rows = model$rows[kept], y = model$y[kept], strata = model$strata[kept])
    }
    found <- coxph.fit(x[model$rows, , drop = FALSE], model$y, model$strata, NULL, start, control, NULL, "efron", NULL, resid = FALSE)
    c(found$coefficients, found$var, found$loglik)
  }
  p <- do.call(rbind, mclapply(seq_len(genes), mc.cores = as.integer(Sys.getenv("BENCH_CORES")), function(gene) {
    spread <- sd(values[, gene], na.rm = TRUE)
    if (!isTRUE(spread > 0)) return(sapply(models, function(three) NA))
    x <- values[, gene, drop = FALSE] / spread
    sapply(models, function(three) {
      one <- fit(x, three[[1]])
      other <- fit(x, three[[2]])
      start <- (one[1] / one[2] + other[1] / other[2]) / (1 / one[2] + 1 / other[2])
      common <- fit(x, three[[3]], if (isTRUE(abs(start) < 5)) start else 0)
      pchisq(2 * (one[4] + other[4] - common[4]), 1, lower.tail = FALSE)
    })
  }))
  q <- apply(p, 2, p.adjust, "BH")
})[["elapsed"]]
fwrite(data.table(p_interaction = p[, intersect(c("er_negative", "er_positive"), colnames(p))[1]]), here("r-subgroups.csv"))
cat(seconds, "\n")
