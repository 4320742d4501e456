-- version1.trace is this script's, recorded in format 1. Never record it again:
--   tenure run --max-heap 1M --sample exact --ring 16K --trace version1.trace version1.lua
local cache, weak = {}, setmetatable({}, {__mode = "v"})
local function remember(i)
  cache[i] =
    ("x"):rep(100 + i % 7)
end
for i = 1, 600 do remember(i) end
weak.cache, weak[true] = cache, remember
for i = 1, 5000 do local _ = {i} end
do local old = {} collectgarbage() end
collectgarbage()
tenure.snapshot("filled")
pcall(string.rep, "x", 1 << 30)
for i = 1, 20 do weak[i] = {} end
collectgarbage("step")
