# The same work in R, tuned: low-level calls on presorted data, warm starts, and every core.
# usage: Rscript peers.R FOLDER TASK [ARGUMENT...]; prints the seconds taken, and saves its answers in FOLDER.
suppressMessages({library(data.table); library(survival); library(parallel)})
arguments <- commandArgs(TRUE)
here <- function(name) file.path(arguments[1], name)
cores <- as.integer(Sys.getenv("BENCH_CORES"))
setDTthreads(cores)

finish <- function(work) {
  seconds <- system.time(answers <- work)[["elapsed"]]
  if (!is.null(answers)) fwrite(as.data.table(answers), here(paste0("r-", arguments[2], ".csv")))
  cat(seconds, "\n")
}

# Values as the warehouse has them, so that both sides work on the same numbers: samples in rows.
read_values <- function(name, samples, genes) matrix(readBin(here(name), "numeric", samples * genes, size = 4), samples)

each_gene <- function(count, one) do.call(rbind, mclapply(seq_len(count), one, mc.cores = cores))

control <- coxph.control()
cox <- function(x, y, init = NULL) {
  suppressWarnings(coxph.fit(x, y, NULL, NULL, init, control, NULL, "efron", NULL, resid = FALSE))
}
log_rank <- function(y, group) {
  fit <- survival:::survdiff.fit(y, group)
  (fit$observed[1] - fit$expected[1])^2 / fit$var[1, 1]
}

if (arguments[2] == "load") {
  finish({
    table <- if (endsWith(arguments[3], ".gz")) fread(cmd = paste("gzip -dc", shQuote(arguments[3]))) else fread(arguments[3])
    values <- as.matrix(table, rownames = 1)
    if (arguments[4] == "counts") values <- log2(sweep(values, 2, colSums(values) / 1e6, "/") + 1)
    values <- preprocessCore::normalize.quantiles(values, copy = FALSE, keep.names = TRUE)
    saveRDS(values, here("values.rds"), compress = FALSE)
    NULL
  })
  quit()
}

tumors <- fread(here("tumors.csv"))
n <- nrow(tumors)
design <- as.matrix(fread(here("design.csv")))
by_time <- order(tumors$years)
by_time <- by_time[!is.na(tumors$years[by_time])]
outcome <- Surv(tumors$years, tumors$event)
complete <- by_time[complete.cases(design[by_time, ])]
outcome_rows <- list(all = by_time, complete = complete)
outcomes <- lapply(outcome_rows, function(rows) outcome[rows])
covariates <- design[complete, , drop = FALSE]

# A gene's terms, outcomes and covariates, without the tumors that lack the gene.
model_data <- function(terms, adjusted) {
  set <- if (adjusted) "complete" else "all"
  x <- terms[outcome_rows[[set]], , drop = FALSE]
  y <- outcomes[[set]]
  if (adjusted) x <- cbind(x, covariates)
  if (anyNA(x[, 1])) list(x = x[!is.na(x[, 1]), , drop = FALSE], y = y[!is.na(x[, 1])]) else list(x = x, y = y)
}
covariates_alone <- function() {
  fit <- cox(covariates, outcomes$complete)
  fit$coefficients[is.na(fit$coefficients)] <- 0
  fit
}

scans <- list(
  # One start, the default tolerance and no normals: less than markerhouse does.
  modes = function(values) {
    each_gene(ncol(values), function(gene) {
      x <- values[!is.na(values[, gene]), gene]
      start <- findInterval(x, quantile(x, c(0.1, 0.9), names = FALSE), left.open = TRUE)
      fit <- mclust::meE(x, cbind(start == 0, start == 1, start == 2) + 0, warn = FALSE)
      c(loglik = fit$loglik)
    })
  },
  survival = function(values) {
    cutoffs <- fread(here("labelled.csv"))
    base <- covariates_alone()$coefficients
    each_gene(ncol(values), function(gene) {
      terms <- cbind(values[, gene] < cutoffs$cutoff_low[gene], values[, gene] > cutoffs$cutoff_high[gene]) + 0
      p <- sapply(c(FALSE, TRUE), function(adjusted) {
        data <- model_data(terms, adjusted)
        full <- cox(data$x, data$y, c(0, 0, if (adjusted) base))
        start <- replace(full$coefficients, is.na(full$coefficients), 0)
        sapply(1:2, function(mode) {
          reduced <- cox(data$x[, -mode, drop = FALSE], data$y, start[-mode])
          root <- sqrt(max(0, 2 * (full$loglik[2] - reduced$loglik[2])))
          pnorm(sign(start[mode]) * root, lower.tail = FALSE)
        })
      })
      c(p_value = p[2, 2])
    })
  },
  grade = function(values) {
    cutoffs <- fread(here("labelled.csv"), nrows = ncol(values))
    grades <- outer(tumors$grade, 1:3, "==")
    grades[is.na(grades)] <- FALSE
    count <- function(marks) crossprod(replace(marks, is.na(marks), FALSE), grades)
    low <- count(values < rep(cutoffs$cutoff_low, each = n))
    high <- count(values > rep(cutoffs$cutoff_high, each = n))
    middle <- count(!is.na(values)) - low - high
    trend <- function(mode) {
      total <- mode + middle
      share <- rowSums(mode) / rowSums(total)
      score <- outer(-drop(total %*% 1:3) / rowSums(total), 1:3, "+")
      z <- rowSums(mode * score) / sqrt(share * (1 - share) * rowSums(total * score^2))
      pnorm(z, lower.tail = FALSE)
    }
    cbind(p_low = trend(low), p_value = trend(high))
  },
  quartiles = function(values) {
    each_gene(ncol(values), function(gene) {
      x <- values[, gene]
      quartiles <- quantile(x, c(0.25, 0.75), na.rm = TRUE, names = FALSE)
      if (quartiles[1] == quartiles[2]) return(c(p_value = NA, hazard_ratio = NA, fold = NA))
      top <- x >= quartiles[2]
      kept <- which(top[by_time] | x[by_time] <= quartiles[1])
      y <- outcomes$all[kept]
      group <- top[by_time[kept]] + 0
      c(p_value = pchisq(log_rank(y, group), 1, lower.tail = FALSE),
        hazard_ratio = exp(unname(cox(cbind(group), y)$coefficients)),
        fold = mean(x[which(top)]) - mean(x[which(x <= quartiles[1])]))
    })
  },
  cox = function(values) {
    base <- covariates_alone()
    transformed <- function(y) {
      curve <- survfitKM(factor(rep(1L, nrow(y))), y, se.fit = FALSE)
      times <- 1 - c(1, curve$surv)[findInterval(y[, 1], curve$time, left.open = TRUE) + 1]
      times - mean(times[y[, 2] == 1])
    }
    shared_times <- lapply(outcomes, transformed)
    each_gene(ncol(values), function(gene) {
      x <- values[, gene]
      if (!isTRUE(sd(x, na.rm = TRUE) > 0)) return(c(p_value = NA, ph_p_value = NA))
      terms <- cbind((x - mean(x, na.rm = TRUE)) / sd(x, na.rm = TRUE))
      for (adjusted in c(FALSE, TRUE)) {
        data <- model_data(terms, adjusted)
        fit <- cox(data$x, data$y, c(0, if (adjusted) base$coefficients))
        without <- if (adjusted && anyNA(x)) cox(data$x[, -1], data$y, base$coefficients)$loglik[2] else fit$loglik[1]
        rows <- nrow(data$x)
        width <- ncol(data$x)
        times <- if (anyNA(x)) transformed(data$y) else shared_times[[1 + adjusted]]
        eta <- drop(data$x %*% replace(fit$coefficients, is.na(fit$coefficients), 0))
        # The C routine behind cox.zph.
        zph <- .Call(survival:::Czph1, times, data$y, data$x, eta, rep(1, rows), integer(rows), TRUE, 0:(rows - 1))
        used <- c(which(!is.na(fit$coefficients)), width + 1)
        chi_square <- zph$u[width + 1]^2 * solve(zph$imat[used, used], tol = 0)[length(used), length(used)]
      }
      c(p_value = pchisq(2 * (fit$loglik[2] - without), 1, lower.tail = FALSE),
        ph_p_value = pchisq(chi_square, 1, lower.tail = FALSE))
    })
  },
  # maxstat's statistic from cumulative sums, which is far quicker than maxstat.test itself.
  cutpoints = function(values) {
    quick_scores <- function(y) {
      at_or_after <- nrow(y) - rank(y[, 1], ties.method = "max") + 1
      y[, 2] - cumsum(y[, 2] / at_or_after)[nrow(y) - at_or_after + 1]
    }
    shared_scores <- quick_scores(outcomes$all)
    each_gene(ncol(values), function(gene) {
      data <- model_data(values[, gene, drop = FALSE], FALSE)
      size <- nrow(data$x)
      scores <- if (size == length(by_time)) shared_scores else quick_scores(data$y)
      ranked <- order(data$x[, 1], method = "radix")
      sorted <- data$x[ranked, 1]
      splits <- which(sorted[-1] > sorted[-size])
      splits <- splits[splits >= floor(0.1 * size) & splits <= floor(0.9 * size)]
      if (!length(splits)) return(c(statistic = NA, p = NA, hazard_ratio = NA))
      spread <- splits / size * (size - splits) * var(scores)
      statistics <- abs(cumsum(scores[ranked])[splits] - splits * mean(scores)) / sqrt(spread)
      above <- (data$x > sorted[splits[which.max(statistics)]]) + 0
      c(statistic = max(statistics), p = maxstat::pLausen92(max(statistics)),
        hazard_ratio = exp(unname(cox(above, data$y)$coefficients)))
    })
  }
)

# These are a few matrix operations, so reading the saved matrix is part of their time, as it is of ours.
saved <- function(name) readRDS(here(name))
row_correlations <- function(x, y) {
  x <- x - rowMeans(x)
  y <- y - rowMeans(y)
  r <- rowSums(x * y) / sqrt(rowSums(x^2) * rowSums(y^2))
  p <- 2 * pt(-abs(r) * sqrt((ncol(x) - 2) / (1 - r^2)), ncol(x) - 2)
  cbind(r = r, q = p.adjust(p, "BH"))
}
column_medians <- function(x) {
  sorted <- matrix(x[order(col(x), x, method = "radix")], nrow(x))
  (sorted[(nrow(x) + 1) %/% 2, ] + sorted[nrow(x) %/% 2 + 1, ]) / 2
}
split_test <- function(values, high, low) {
  score <- column_medians(values[high, , drop = FALSE]) - column_medians(values[low, , drop = FALSE])
  list(score = score, group = (score > median(score)) + 0)
}
modules <- function() split(fread(here("modules.csv")), by = "module")

# REML by Fisher scoring on all genes at once, which is far quicker than metafor on each.
pool <- function(rows) {
  wide <- function(column) as.matrix(dcast(rows, test ~ cohort, value.var = column), rownames = 1)
  y <- wide("estimate")
  v <- wide("standard_error")^2
  total <- function(x) rowSums(x, na.rm = TRUE)
  tau2 <- numeric(nrow(y))
  open <- which(rowSums(!is.na(y)) > 1)
  for (step in 1:100) {
    w <- 1 / (v[open, , drop = FALSE] + tau2[open])
    gaps <- y[open, , drop = FALSE] - total(w * y[open, , drop = FALSE]) / total(w)
    change <- (total((w * gaps)^2) - total(w) + total(w^2) / total(w)) /
      (total(w^2) - 2 * total(w^3) / total(w) + (total(w^2) / total(w))^2)
    change <- pmax(change, -tau2[open])
    tau2[open] <- tau2[open] + change
    open <- open[which(abs(change) > 1e-8)]
    if (!length(open)) break
  }
  stouffer <- rows[, sum(sqrt(events) * z, na.rm = TRUE) / sqrt(sum(events)), keyby = test]$V1
  weight <- total(1 / (v + tau2))
  mean <- total(y / (v + tau2)) / weight
  z <- wide("z")
  k <- rowSums(!is.na(z))
  conjunction <- function(logs) {
    smallest <- do.call(pmin, c(as.data.frame(logs), na.rm = TRUE))
    pchisq(-2 * (total(logs) - smallest), 2 * (k - 1), lower.tail = FALSE)
  }
  tails <- pnorm(z)
  replicated <- pmin(1, 2 * conjunction(log(tails)), 2 * conjunction(log1p(-tails)))
  margin <- c(NA, NA, NA, qt(0.975, seq_len(ncol(z))))[k + 1] * sqrt(tau2 + 1 / weight)
  p <- 2 * pnorm(-pmin(abs(stouffer), abs(mean) * sqrt(weight)))
  cbind(mean, margin, p, replicated)
}

whole <- list(
  tnbc = function() {
    values <- saved("values.rds")
    groups <- lapply(c(TRUE, FALSE), function(is) {
      x <- values[, tumors$sample[which(tumors$triple_negative == is)]]
      mean <- rowMeans(x)
      list(mean = mean, error = rowSums((x - mean)^2) / (ncol(x) - 1) / ncol(x), df = ncol(x) - 1)
    })
    error <- groups[[1]]$error + groups[[2]]$error
    df <- error^2 / (groups[[1]]$error^2 / groups[[1]]$df + groups[[2]]$error^2 / groups[[2]]$df)
    cbind(q = p.adjust(2 * pt(-abs(groups[[1]]$mean - groups[[2]]$mean) / sqrt(error), df), "BH"))
  },
  cnv = function() {
    copies <- saved("cnv.rds")
    row_correlations(saved("values.rds")[rownames(copies), colnames(copies)], copies)
  },
  garp = function() {
    x <- saved("lines-expression.rds")
    y <- saved("lines-garp.rds")
    subtypes <- qr.Q(qr(model.matrix(~subtype, fread(here("lines-subtypes.csv")))))
    residuals <- function(values) values - tcrossprod(values %*% subtypes, subtypes)
    cbind(row_correlations(x, y), row_correlations(residuals(x), residuals(y)))
  },
  overlaps = function() {
    profiles <- lapply(saved("profiles.rds"), function(values) t(scale(t(values))))
    pairs <- combn(length(profiles), 2)
    each_gene(ncol(pairs), function(pair) {
      r <- crossprod(profiles[[pairs[1, pair]]], profiles[[pairs[2, pair]]]) / 512
      sum(r[cbind(seq_len(nrow(r)), max.col(r))] > 0.8)
    })
  },
  meta = function() {
    rows <- saved("estimates.rds")
    pooled <- each_gene(cores, function(core) pool(rows[test %% cores == core - 1]))
    cbind(pooled[, 1:2], p.adjust(pooled[, 3], "BH"), p.adjust(pooled[, 4], "BH"))
  },
  validation = function() {
    values <- saved("values.rds")[, tumors$sample[by_time]]
    y <- outcomes$all
    t(sapply(modules(), function(genes) {
      found <- split_test(values, genes[direction == "high", gene], genes[direction == "low", gene])
      adjusted <- cox(cbind(found$group[match(complete, by_time)], covariates), outcomes$complete)
      for (by in c("subtype", "grade", "er", "triple_negative", "tp53_mutant")) {
        kruskal.test(found$score, factor(tumors[[by]][by_time]))
      }
      c(log_rank(y, found$group), cox(cbind(found$group), y)$coefficients, adjusted$loglik[2],
        concordancefit(y, found$score, reverse = TRUE)$concordance)
    }))
  },
  random_sets = function() {
    values <- saved("values.rds")[, tumors$sample[by_time]]
    t(sapply(modules(), function(genes) {
      high <- seq_len(sum(genes$direction == "high"))
      median(each_gene(1000, function(set) {
        drawn <- sample.int(nrow(values), nrow(genes))
        log_rank(outcomes$all, split_test(values, drawn[high], drawn[-high])$group)
      }))
    }))
  }
)

task <- arguments[2]
invisible(lapply(c("mclust", "maxstat"), loadNamespace))
if (task %in% names(scans)) {
  values <- read_values(if (task %in% c("survival", "grade")) "labelled.f32" else "genes.f32", n, as.integer(arguments[3]))
  # Once untimed, so that compiling and loading are not scaled up with the sample.
  invisible(scans[[task]](values[, 1:4]))
  finish(scans[[task]](values))
} else {
  save_matrix <- function(file, name) saveRDS(as.matrix(fread(file), rownames = 1), here(name), compress = FALSE)
  if (task == "cnv") save_matrix(arguments[3], "cnv.rds")
  if (task == "garp") {
    for (name in c("lines-expression", "lines-garp")) save_matrix(here(paste0(name, ".csv")), paste0(name, ".rds"))
  }
  if (task == "meta") {
    saveRDS(fread(here("estimates.csv"))[, test := match(test, unique(test))], here("estimates.rds"), compress = FALSE)
  }
  if (task == "overlaps") {
    files <- list.files(arguments[1], "expression.tsv", recursive = TRUE, full.names = TRUE)
    profiles <- lapply(files, function(file) as.matrix(fread(file, nrows = 512), rownames = 1))
    saveRDS(profiles, here("profiles.rds"), compress = FALSE)
  }
  finish(whole[[task]]())
}
