-- next goes on from any key that has been cleared, and from no key that was never there.
for _, key in ipairs{
  function(i) return i << 55 end,
  function(i) return -i end,
  function(i) return i + 0.5 end,
} do
  local t, visits = {}, 0
  for i = 1, 100 do t[key(i)] = i end
  local _, i = next(t)
  while i do
    t[key(i)], visits = nil, visits + 1
    next(t)
    collectgarbage()
    _, i = next(t, key(i))
  end
  print(visits, (pcall(next, t, key(101))), (pcall(next, t, "never")), (pcall(next, t, {})))
end
