// The page embeds this folder, which must not be empty.
