create table books (
  id bigint generated always as identity primary key,
  title text not null,
  author text not null,
  year integer
);

insert into books (title, author, year) values
  ('Middlemarch', 'George Eliot', 1871),
  ('The Mill on the Floss', 'George Eliot', 1860),
  ('Persuasion', 'Jane Austen', 1817),
  ('Frankenstein', 'Mary Shelley', 1818),
  ('Moby-Dick', 'Herman Melville', 1851),
  ('Life on the Mississippi', 'Mark Twain', 1883);
