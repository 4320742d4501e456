-- Cuts and searches the same texts often enough for the cores to answer from their cache, and prints a sum of
-- all results.
local subjects = {"a", "ab", "\0\0\0", "  x = 10 -- \255)", ("-"):rep(31) .. "a", ("-"):rep(32) .. "a", ("-"):rep(33), ("ab"):rep(30)}
local patterns = {
  "a", "ab", ")", "a)", "", "^", "%S", "^%S", "[^ab]", "^a*", "^%s*x", "(%d+)", "()b", "%s*$", "%f[%z]", "%bab", "\0", "\255",
  ".", "^.", "a?[", "(a", "x*%", "^-?%d", 1,
}
local positions = {-2, 0, 1, 2, 3, 4, 5, 8, 9, 13, 16, 17, 18, 33, 34, 61, 2.0, "2"}
local sub, find, match, sum = string.sub, string.find, string.match, 0

local function add(...)
  for n = 1, select("#", ...) do
    local text = n .. tostring((select(n, ...)))
    for i = 1, #text do sum = (sum * 31 + text:byte(i)) % 1000000007 end
  end
end
local function cut(s, i, j) return (sub(s, i, j)) end
local function found(s, p, i) local first, last, capture = find(s, p, i) return first, last, capture end
local function foundAnywhere(s, p) return find(s, p) end
local function matched(s, p, i) return match(s, p, i) end
local function replaced(s, p, with) return s:gsub(p, with) end
local function thrice(...)
  local function try(ok, ...) if ok then add(...) else add(false) end end
  for _ = 1, 3 do try(pcall(...)) end
end

for i = 1, 100000 do cut("a cache is earned", 1, 2 + i % 9) end
for _, s in ipairs(subjects) do
  for _, p in ipairs(patterns) do
    thrice(foundAnywhere, s, p)
    for _, with in ipairs {"%0_", {a = 1}, string.upper, 7, true, io.stdout} do thrice(replaced, s, p, with) end
    for _, i in ipairs(positions) do
      thrice(found, s, p, i)
      thrice(matched, s, p, i)
    end
  end
  for _, i in ipairs(positions) do
    for _, j in ipairs(positions) do thrice(cut, s, i, j) end
  end
end
print(sum)
