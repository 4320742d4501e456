-- HOLDER: samples
-- Only a table's own slots grow.
metrics = {samples = {}, name = "latency"}
for i = 1, 1200000 do
  metrics.samples[i] = i / 3 -- LEAK
end
