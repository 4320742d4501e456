-- HOLDER: 'chunks'
-- A few large things in one table are one suspect.
chunks = {}
for i = 1, 10 do
  chunks[i] = string.rep(i % 10, 1000000) -- LEAK
end
