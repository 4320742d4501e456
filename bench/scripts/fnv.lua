-- FNV-1a, whose state needs all 64 bits.
local text, hash = ("abcdefghij"):rep(1000), 0xcbf29ce484222325
for _ = 1, 1000 do
  for i = 1, #text do hash = (hash ~ text:byte(i)) * 0x100000001b3 end
end
print(hash)
