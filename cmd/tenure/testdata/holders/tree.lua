-- HOLDER: 'index'
-- A tree is one suspect, at its root.
index = {}
for i = 1, 20000 do
  local node, bits = index, i
  while bits > 0 do
    local side = bits % 2 == 0 and "left" or "right"
    node[side] = node[side] or {}
    node, bits = node[side], bits // 2
  end
  node.value = ("t"):rep(500) .. i -- LEAK
end
