// Guards and actions of state machines: what ECMAScript, Java, C, OCL and
// diagrams have in common. Text that is none of this is opaque, not an error.
grammar Expression;

@lexer::members {
bool IsScript = true;

// Outside ECMAScript, `//` may also divide, or be part of an address.
bool startsComment() {
  ssize_t Back = -3;
  while (_input->LA(Back) == ' ' || _input->LA(Back) == '\t')
    --Back;
  size_t Before = _input->LA(Back);
  return IsScript || Before == EOF || Before == '\n' || Before == ';' ||
         Before == '{' || Before == '}';
}
}

whole : expression EOF;
statements : statement (',' statement)* EOF;

statement
  : declaration=('var' | 'let' | 'const')? path
    sign=('=' | ':=' | '+=' | '-=' | '*=') value=expression
  | path sign=('++' | '--')
  | sign=('++' | '--') path
  ;

path : NAME (('.' | '->') NAME)*;

expression
  : '(' expression ')'                                              # group
  | '[' (expression (',' expression)*)? ']'                         # list
  | '{' (member (',' member)*)? '}'                                 # object
  | token=(NAME | INTEGER | DECIMAL | STRING)                       # atom
  | expression ('.' | '->' | '::') NAME                             # select
  | expression '[' expression ']'                                   # index
  | expression '(' (expression (',' expression)*)? ')'              # call
  | sign=('!' | '-' | 'typeof') expression                          # unary
  | expression sign=('*' | '/' | '%') expression                    # binary
  | expression sign=('+' | '-') expression                          # binary
  | expression sign=('<' | '<=' | '>' | '>=' | ORDER | 'in') expression # binary
  | expression sign=(EQUALITY | '=') expression                     # binary
  | sign=NOT expression                                             # unary
  | expression sign=AND expression                                  # binary
  | expression sign=OR expression                                   # binary
  | <assoc=right> expression '?' expression ':' expression          # choose
  ;

member : key=(NAME | STRING) ':' expression;

NOT : 'not' | 'NOT' | '\u00AC';
AND : '&&' | 'and' | 'AND' | '\u2227';
OR : '||' | 'or' | 'OR' | '\u2228';
EQUALITY : '==' | '===' | '!=' | '!==' | '<>' | 'eq' | 'ne' | '\u2260';
ORDER : 'lt' | 'le' | 'gt' | 'ge' | '\u2264' | '\u2265';
INTEGER : [0-9]+ | '0' [xX] [0-9a-fA-F]+;
DECIMAL : [0-9]* '.' [0-9]+ ([eE] [+-]? [0-9]+)?;
NAME : LETTER (LETTER | [0-9])*;
// Unicode's blocks of scripts. \p{L} has so many ranges that it slows each start.
fragment LETTER
  : [a-zA-Z_$\u00AA\u00B5\u00BA\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u1FFF\u2070-\u209F]
  | [\u2126\u2C00-\u2DFF\u3005\u3040-\uD7FF\uF900-\uFDFF\uFF10-\uFF19\uFF21-\uFF3A]
  | [\uFF41-\uFF5A\uFF66-\uFFDC\u{10000}-\u{1EFFF}\u{20000}-\u{3FFFF}]
  ;
STRING : '"' (~["\\\n] | '\\' .)* '"' | '\'' (~['\\\n] | '\\' .)* '\'';
END : ';' | '\n' | '\\n';
COMMENT : ('//' {startsComment()}? ~[\n]* | '/*' .*? '*/') -> skip;
BLANK : [ \t\r\u00A0]+ -> skip;
OTHER : .;
