-- A table whose few integer keys do not start at 1 has a length other than 0.
for _, keys in ipairs {{2}, {3}, {4}, {8}, {16}, {12, 16, 6, 4, 3}} do
  local t = {}
  for _, k in ipairs(keys) do t[k] = true end
  io.write(#t, " ")
end
print(#{nil, nil, 3}, #table.pack(nil, 2, 3))
