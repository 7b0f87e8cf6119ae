// The Wright architecture description language; see docs/wright-language.md.
//
// Wright's frames are optional and its blocks have no closers, so a file is
// read as a flat list of clauses, and the AST builder nests them. That also
// confines a syntax error to its clause. Lists are loops, so long inputs cost no
// stack.
grammar Wright;

// Words that become keywords only in their place; see Keywords.cpp. VERBATIM is
// any token of an expression in a machine's own language.
tokens {
  LET, AFTER, ALWAYS, BECAUSE, BY, CONNECT, EACH, ELSE, ENUM, EVENT, FOLLOWS, FOR, IF,
  LEADS, NEVER, POSSIBLY, PRECEDES, PROPERTIES, THEN, TO, UNTIL, VERBATIM, WAIVE, WITH,
  WITHOUT
}

@parser::members {
bool onSameLine() { return _input->LT(1)->getLine() == _input->LT(-1)->getLine(); }
bool touches() { return _input->LT(1)->getStartIndex() == _input->LT(-1)->getStopIndex() + 1; }
}

file : (clause | bindingClause | constraintClause | propertyClause)* EOF;

// Structure

clause
  : structure | element | interfaceDecl | body | protocol | constant
  | scopeMark | definition | instances | attachment | connection | enumeration
  | eventDecl | waiver
  ;
bindingClause : structure | element | interfaceDecl | body | protocol | binding;
constraintClause : structure | element | protocol | constraint | waiver;
propertyClause
  : structure | element | protocol | constant | scopeMark | definition | property | waiver
  | enumeration | eventDecl
  ;

structure : frame | section | frameEnd;
frame : keyword=(CONFIGURATION | SYSTEM | STYLE) name;
section : keyword=(INSTANCES | ATTACHMENTS | BINDINGS | CONSTRAINTS | PROPERTIES) COLON?;
frameEnd : END ({onSameLine()}? name)? ({onSameLine()}? WORD)? DOT?;

element : keyword=(COMPONENT | CONNECTOR) name parameters? EQUALS?;
interfaceDecl : keyword=(PORT | ROLE) name dimensions? EQUALS let* process;
body
  : keyword=(COMPUTATION | GLUE) (EQUALS? nested=CONFIGURATION ({onSameLine()}? name)?
    | EQUALS let* process)
  ;
protocol : (INTERFACE? TYPE | PROCESS) name parameters? EQUALS let* process;
constant : CONST name EQUALS expr;
enumeration : ENUM name EQUALS LBRACE word (COMMA word)* RBRACE;
eventDecl : EVENT name (COMMA name)* COLON range (COMMA range)*;

parameters : LPAREN parameter ((COMMA | SEMI) parameter)* RPAREN;
parameter : word (COLON (isProcess=(PROCESS | COMPUTATION | GLUE | TYPE) | bounds))?;
bounds : low=sum (DOTS high=sum?)?;
dimensions : (LBRACKET | SUBSCRIPT) dimension (COMMA dimension)* (RBRACKET | RBRACE);
dimension : (word COLON)? range;

scopeMark : WHERE LBRACE? | RBRACE | AND;
let : LET definition IN;
definition : name (patterns+ | LPAREN pattern (COMMA pattern)* RPAREN)? EQUALS process;
patterns : (LBRACKET | SUBSCRIPT) pattern (COMMA pattern)* (RBRACKET | RBRACE);
pattern : expr (COLON range)?;

instances
  : declarator (COMMA declarator)* COLON keyword=(COMPONENT | CONNECTOR)? name
    arguments? (SEMI | COMMA)?
  ;
declarator : name dimensions?;
// `stray` is never right; accepting it allows a precise message.
attachment : forEach* path stray=word? AS path (SEMI | COMMA)?;
connection
  : forEach* CONNECT path TO path (COMMA path)* BY (instance=name COLON)? type=name
    arguments? (SEMI | COMMA)?
  ;
binding : forEach* path (EQUALS | AS) path (SEMI | COMMA)?;
forEach : (FORALL | FORALL_SIGN) word COLON range AT;
path : segment ((DOT | MINUS) segment)*;
constraint : expr SEMI?;

// Properties

property : name COLON forEach* claim;
claim
  : NEVER events (AFTER events (UNTIL events)? | WITH events)?
  | POSSIBLY events (WITHOUT events)?
  | events (PRECEDES EACH? | LEADS TO) events
  | FOLLOWS process
  | ALWAYS VERBATIM+
  ;
events : glob (COMMA glob)*;
glob : STRING | globPiece ({touches()}? globPiece)*;
globPiece
  : word | NUMBER | TICK | STAR | QUESTION | DOT | MINUS | UNDERSCORE
  | LBRACKET globIndex (COMMA globIndex)* RBRACKET
  ;
globIndex : STAR | QUESTION | expr;
waiver : WAIVE name (FOR glob)? BECAUSE reason=STRING;

// Processes, from the loosest operator to the tightest

process : parallel (COMMA? WHEN expr)?;
parallel : internal (operators+=(PARALLEL | INTERLEAVE) internal)*;
internal : external (INTERNAL external)*;
external : sequence (EXTERNAL sequence)*;
sequence : prefixes (SEMI prefixes)*;
// All operands but the last must be events, which the AST builder checks.
prefixes : operand (ARROW operand)*;
operand
  : TICK | STOP | MISSING | WHEN LPAREN expr RPAREN sequence | reference
  | LPAREN process RPAREN | quantified | IF expr THEN parallel ELSE prefixes
  ;
quantified
  : op=SEMI binder AT prefixes
  | op=EXTERNAL binder AT sequence
  | op=INTERNAL binder AT external
  | op=(PARALLEL | INTERLEAVE) binder AT internal
  | (FORALL | FORALL_SIGN) binder
    (op=SEMI prefixes | op=EXTERNAL sequence | op=INTERNAL external | op=PARALLEL internal)
  ;
binder : word COLON range;

// An event or a process; which one depends on where it stands.
reference : mark=(UNDERSCORE | MINUS)? segment (DOT inner+=UNDERSCORE? segment)* arguments? datum*;
segment : name index*;
index : (LBRACKET | SUBSCRIPT) expr (COMMA expr)* (RBRACKET | RBRACE);
arguments : LPAREN expr (COMMA expr)* RPAREN;
datum : flow=(QUESTION | BANG) (sum (DOT word)*)?;

// Expressions

expr : disjunction ((IMPLIES | IMPLIES_SIGN) expr)?;
variables : word (COMMA word)* (COLON | IN | IN_SIGN) range;
disjunction : conjunction ((OR | OR_SIGN) conjunction)*;
conjunction : negation ((AND | AND_SIGN) negation)*;
negation : (NOT | NOT_SIGN) negation | predicate | comparison;
predicate
  : quantifier=(FORALL | FORALL_SIGN | EXISTS | EXISTS_SIGN) variables (SEMI variables)*
    (BAR expr)? (AT expr)?
  ;
comparison
  : range (op=( EQUALS | EQUAL | UNEQUAL | LESS | LESSEQUAL | GREATER | GREATEREQUAL
              | IN | IN_SIGN | NOTIN | SUBSET | SUBSET_SIGN) range)?
  ;
range : sum (DOTS sum)?;
sum : product ((PLUS | MINUS | UNION | UNION_SIGN | CARET) product)*;
product : unary ((STAR | SLASH | PERCENT | MOD | INTER | INTER_SIGN) unary)*;
unary : op=(MINUS | HASH) unary | atom;
atom
  : NUMBER | STRING | word (arguments | index)? | arguments
  | LBRACE (variables BAR expr | expr (COMMA expr)*)? RBRACE
  | LESS (sum (COMMA sum)*)? GREATER
  | IF expr THEN expr ELSE sum
  ;

// Names. Keywords are contextual, so every one of them is also a word.

name : word (MINUS (word | NUMBER | TICK | STOP))*;
word
  : WORD | AND | AS | ATTACHMENTS | BINDINGS | COMPONENT | COMPUTATION
  | CONFIGURATION | CONNECTOR | CONST | CONSTRAINTS | END | EXISTS | FORALL | GLUE
  | IMPLIES | IN | INSTANCES | INTER | INTERFACE | MOD | NOT | OR | PORT | PROCESS
  | ROLE | STYLE | SUBSET | SYSTEM | TYPE | UNION | WHEN | WHERE
  ;

TICK : 'TICK' | 'SKIP' | '§' | '✓' | '√';
STOP : 'STOP';

AND : A N D;
AS : A S;
ATTACHMENTS : A T T A C H M E N T S;
BINDINGS : B I N D I N G S;
COMPONENT : C O M P O N E N T;
COMPUTATION : C O M P U T A T I O N;
CONFIGURATION : C O N F I G U R A T I O N;
CONNECTOR : C O N N E C T O R;
CONST : C O N S T;
CONSTRAINTS : C O N S T R A I N T S;
END : E N D;
EXISTS : E X I S T S;
FORALL : F O R A L L;
GLUE : G L U E;
IMPLIES : I M P L I E S;
IN : I N;
INSTANCES : I N S T A N C E S;
INTER : I N T E R;
INTERFACE : I N T E R F A C E;
MOD : M O D;
NOT : N O T;
OR : O R;
PORT : P O R T;
PROCESS : P R O C E S S;
ROLE : R O L E;
STYLE : S T Y L E;
SUBSET : S U B S E T;
SYSTEM : S Y S T E M;
TYPE : T Y P E;
UNION : U N I O N;
WHEN : W H E N;
WHERE : W H E R E;

// Signs that mean the same as a keyword, but are never names.
AND_SIGN : '&&' | '∧';
EXISTS_SIGN : '∃';
FORALL_SIGN : '∀';
IMPLIES_SIGN : '=>' | '⇒';
IN_SIGN : '∈';
INTER_SIGN : '∩';
NOT_SIGN : '¬';
OR_SIGN : '∨';
SUBSET_SIGN : '⊆';
UNION_SIGN : '∪';

ARROW : '->' | '-->' | '→' | '⟶';
EXTERNAL : '[' ' '* ']' | '□' | '◻' | '☐';
INTERNAL : '|~|' | '⊓' | '∏' | 'Π';
INTERLEAVE : '|||';
PARALLEL : '||' | '∥' | '‖';
SEMI : ';' | '；';
COLON : ':' | '：';
COMMA : ',' | '，';
DOTS : '..';
DOT : '.';
AT : '@' | '•' | '●' | '∙';
BAR : '|';
EQUAL : '==';
EQUALS : '=' | '＝';
UNEQUAL : '!=' | '≠';
LESSEQUAL : '<=' | '≤';
GREATEREQUAL : '>=' | '≥';
LESS : '<';
GREATER : '>';
NOTIN : '∉';
QUESTION : '?' | '？';
BANG : '!' | '！';
PLUS : '+';
MINUS : '-';
STAR : '*';
SLASH : '/';
PERCENT : '%';
HASH : '#';
CARET : '^';
LPAREN : '(' | '（';
RPAREN : ')' | '）';
LBRACKET : '[';
RBRACKET : ']';
SUBSCRIPT : '_{';
LBRACE : '{';
RBRACE : '}';
UNDERSCORE : '_';

NUMBER : [0-9]+;
WORD : Letter ('_'* Letter)* '\''*;
STRING : '"' ~["\r\n]* '"';

SPACE : [ \t\r\n\f\u00A0\u2000-\u200B\u2028\u2029\u202F\u3000\uFEFF]+ -> skip;
LINE_COMMENT : '//' ~[\r\n]* -> skip;
BLOCK_COMMENT : '/*' .*? '*/' -> skip;
OPEN_COMMENT : '/*';
// Stands in for an operand whose absence was reported. No source holds a NUL.
MISSING : '\u0000';
UNKNOWN : .;

// Letters and digits of any script but Π, as plain ranges: Unicode classes
// would slow every start-up.
fragment Letter
  : [0-9A-Za-z\u00AA\u00B5\u00BA\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u039F\u03A1-\u1FFF]
  | [\u200C\u200D\u2070-\u209F\u2C00-\u2DFF\u2E80-\u2FDF\u3005-\u3007\u3040-\uD7FF]
  | [\uF900-\uFE0F\uFE70-\uFEFC\uFF10-\uFF19\uFF21-\uFF3A\uFF41-\uFF5A\uFF66-\uFFDC]
  | [\u{10000}-\u{EFFFF}]
  ;
fragment A : [aA]; fragment B : [bB]; fragment C : [cC]; fragment D : [dD];
fragment E : [eE]; fragment F : [fF]; fragment G : [gG]; fragment H : [hH];
fragment I : [iI]; fragment L : [lL]; fragment M : [mM]; fragment N : [nN];
fragment O : [oO]; fragment P : [pP]; fragment R : [rR]; fragment S : [sS];
fragment T : [tT]; fragment U : [uU]; fragment W : [wW]; fragment X : [xX];
fragment Y : [yY];
