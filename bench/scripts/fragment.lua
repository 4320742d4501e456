-- Fills the heap with small objects, drops every other one, and then allocates larger ones.
local rows, n = {}, 0
pcall(function()
  while true do
    local row = {}
    for i = 1, 1000 do row[i] = {i} end
    rows[n + 1], n = row, n + 1
  end
end)
for r = 1, n do
  for i = 1, 1000, 2 do rows[r][i] = false end
end
local larger = {}
for i = 1, 5000 do larger[i] = ("x"):rep(3000) .. i end
print("survived")
