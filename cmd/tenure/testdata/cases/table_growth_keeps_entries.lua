-- A long list or hash part loses entries, or their weakness, as it grows.
local list, keyed, weak = {}, {}, setmetatable({}, {__mode = "v"})
for i = 1, 9000 do
  list[i], keyed[i + 0.5] = {i}, i
  weak[i], weak[-i] = i % 2 == 0 and list[i] or {}, i % 3 == 0 and list[i] or {}
end
collectgarbage()
local sum, kept = 0, 0
for i = 1, #list do sum = sum + list[i][1] - keyed[i + 0.5] end
for _ in pairs(weak) do kept = kept + 1 end
print(#list, sum, kept)
