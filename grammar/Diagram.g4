// The statements of PlantUML and Mermaid; see docs/formats/diagrams.md.
//
// Both languages are read a line at a time, and reserve no word. So the reader
// looks at a line's first word, and parses the rest with one of the start rules
// here. That confines a mistake to its line, and nesting costs no stack.
// Mermaid.cpp reads the statements in which a name may be nearly any text.
grammar Diagram;

@lexer::members {
bool Mermaid = false, States = false;
}

// After `state`, `class`, `participant` and their like.
declaration
  : first=name decoration* (AS second=name decoration*)? clause*
    (LABEL | BODY | OPEN)? EOF
  ;
clause : (EXTENDS | IMPLEMENTS) base (COMMA base)* decoration* | ORDER ARROW? NAME decoration*;
base : name GENERIC?;
packageDeclaration : first=path (AS second=name)? decoration* BODY? EOF;
path : (name | ARROW | OTHER)+;

// A transition, or a state alone; the label is then a line in its box.
stateLine : from=vertex decoration* (ARROW to=vertex decoration*)? LABEL? EOF;
vertex : name HISTORY? | HISTORY | TERMINAL | BAR;

// A relation, or a class alone; the label is then a member.
classLine
  : (from=name | LPAREN from=name COMMA partner=name RPAREN) adornment*
    (ARROW adornment* (to=name | LPAREN to=name COMMA partner=name RPAREN)
     decoration*)? LABEL? EOF
  ;
adornment : STRING | HISTORY | OTHER STRING | decoration;
annotation : STEREOTYPE name EOF;

// A missing end is the border of the diagram.
plantMessage
  : from=party? ARROW (to=party (COMMA party)*)? (ARROW | OTHER | decoration)*
    LABEL? EOF
  ;
party : first=name (AS second=name)?;

name : NAME | STRING | TAG | EXTENDS | IMPLEMENTS | ORDER;
decoration : STEREOTYPE | GENERIC | STYLE | BRACKETS | TAG;

AS : [aA] [sS];
EXTENDS : 'extends';
IMPLEMENTS : 'implements';
ORDER : 'order';

// The heads `o` and `x` are letters, and a socket is a bracket, so a blank or a
// border sets them apart.
ARROW
  : ([[\]?] [ox]? | SPACE+ [oxOX)])? SLANT? LEFT? EARLY_LOOK? SHAFT RIGHT? SLANT?
    ( [ox]? [\]?] | [oxOX(] SPACE+ {_input->LA(1) != ':'}?
    | [ox]? '[' SPACE* {_input->LA(1) == ':' || _input->LA(1) == EOF}?)?
  ;
fragment LEFT : '<' [<|]? | [*#+^] | [}|] [o|]? | [/\\] [/\\|]? | '()';
fragment RIGHT : [>|]? '>' | [*#+^] | [o|]? '{' | [o|] '|' | [/\\|]? [/\\] | '()';
fragment SHAFT
  : STROKE (LOOK? [udlrUDLR] [a-zA-Z]* LOOK? (STROKE | {_input->LA(1) == '>'}?) | LOOK STROKE?)?
  ;
fragment STROKE : [-.=]+;
fragment LOOK : '[' ~']'+ ']';
fragment EARLY_LOOK : '[' ('#' | 'hidden' | 'dashed' | 'dotted' | 'bold') ~']'* ']';
fragment SLANT : '(' [0-9]+ ')';

TERMINAL : '[*]';
BAR : '==' '='* LETTER+ '==' '='* {States}?;
HISTORY : '[' [hH] '*'? ']';
BRACKETS
  : '[' ([ox] ~[-<\]] | ~[-<[\]ox]) ~']'* ']' | '[[' .*? ']]' | '["' ~'"'* '"]'
  ;
STEREOTYPE : '<<<' .*? '>>>' | '<<' ~[-.<] .*? '>>' | '\u00AB' ~'\u00BB'* '\u00BB';
GENERIC
  : '<' ~[-.<|=] (~[<>] | '<' (~[<>] | '<' ~[<>]* '>')* '>')* '>'
  | '~' ~'~'+ ('~' LETTER ~'~'*)* '~'+
  ;
STYLE : ':::' [-a-zA-Z0-9_]+ | '#' ('#' LOOK?)? COLOR (';' COLOR)* | '##' LOOK;
fragment COLOR : (('line' | 'text' | 'back' | 'header') ':')? '$'? [a-zA-Z0-9_]+ ([-.|/\\] [a-zA-Z0-9]+)*;

// Each takes the rest of the line.
LABEL : ':' ((~':' | ':' ~[:a-zA-Z_]) ~'\n'*)?;
BODY : '{' ~'\n'*;

STRING : '"' ~'"'* '"' | '`' ~'`'* '`';
TAG : '$' LETTER+;
NAME : ('.' | '::')? LETTER+ (('.' | '::' | '@' | '$' | '\\\\' | '-' {Mermaid && _input->LA(1) != 'x'}?) LETTER+)*;
fragment LETTER : [a-zA-Z0-9_\u00A1-\u00AA\u00AC-\u00BA\u00BC-\u{10FFFF}];

COMMA : ',';
LPAREN : '(';
RPAREN : ')';
OPEN : '[';
BLANK : SPACE+ -> skip;
fragment SPACE : [ \t];
OTHER : .;
