-- Taking the first key again and again loses the place of a traversal that is under way.
local t, seen = {}, 0
for i = 1, 500 do t["k" .. i] = i end
local key = next(t)
while key do
  t[key], seen = nil, seen + 1
  next(t)
  for _ in pairs(t) do break end
  key = next(t, key)
end
print(seen, next(t))
t.k3, t.k400 = 1, 2
local sum = 0
for _, v in pairs(t) do sum = sum + v end
print(sum)
