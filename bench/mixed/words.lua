-- Counts the words of a page, which is cut up letter by letter.
local page, count = "the quick brown fox jumps over the lazy dog and the dog barks at the fox while a brown owl sleeps ", {}
for round = 1, 15000 do
  local word = ""
  for i = 1, #page do
    local letter = page:sub(i, i)
    if letter == " " then
      count[word] = (count[word] or 0) + 1
      word = ""
    else
      word = word .. letter
    end
  end
end
print(count.the + count.fox * 3)
