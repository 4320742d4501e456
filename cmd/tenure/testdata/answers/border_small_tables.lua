-- Where a small table has several borders, # gives the one that C Lua does.
local function fill(t, ...)
  for _, key in ipairs{...} do t[math.abs(key)] = key > 0 or nil end
  return #t
end
print(fill({}, 1, 3), fill({}, 1, 4), fill({}, 4, 1), fill({}, 1, 2, 4), fill({}, 1, 3, 4), fill({}, 2, 3, 4), fill({}, 2))
print(fill({}, 1, 2, 3, -2), fill({}, 1, 2, 3, 4, -2, -3), fill({}, 1, 2, 3, 4, 5, 6, -4), fill({}, 1, 2, 3, 4, 6))
print(fill({}, 3, 4, 5, 1), fill({}, 8, 4, 2, 1), fill({}, 5, 1, 2), fill({}, 1, 2, 3, 5), fill({}, 9, 7, 5, 3, 1))
print(fill({kind = 1}, 1, 3), fill({kind = 1}, 3, 1), fill({x = 1, y = 2}, 3, 1, 4), fill({x = 1, y = 2, z = 3}, 3, 1))
print(fill({1, 2, 3}, 5), fill({1, 2, 3, 4}, 6), fill({1}, 3), fill({1, 2, 3, 4, 5, 6}, -6, -5, -3))
print(#{1, nil, 3}, #{1, nil, nil, 4}, #{1, nil, 3, nil}, #{1, nil, 3, nil, nil, nil}, #{nil, 2, nil, nil, 5, nil, nil})
local list = {}
for i = 1, 10 do list[#list + 1] = i end
print(fill(list, 13))
