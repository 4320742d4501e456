-- Keeps arg[1] MiB of small objects alive, and replaces each of them once.
local target, rows = tonumber(arg[1]) * 1024, {}
local function fill(row)
  for i = 1, 1000 do row[i] = {i, #rows} end
  return row
end
repeat
  repeat rows[#rows + 1] = fill{} until collectgarbage("count") >= target
  collectgarbage()
until collectgarbage("count") >= target
for _, row in ipairs(rows) do fill(row) end
print("survived")
