#include "Frontend/Xml.h"
#include "Emit/XmlText.h"

#include <gtest/gtest.h>

using namespace wright;

struct XmlTest : testing::Test {
  std::optional<xml::Document> read(StringRef Text) {
    return xml::Document::read(S.Sources.add("f", Text), S);
  }
  /// The sole error in \p Text, with its place.
  std::string errorIn(StringRef Text) {
    EXPECT_FALSE(read(Text));
    std::vector<Diagnostic> All = S.Diags.take();
    if (All.size() != 1)
      return counted(All.size(), "error");
    return S.Sources.describe(All[0].Where) + ": " + All[0].Message;
  }

  Session S;
};

TEST_F(XmlTest, LocatesEveryTagOfALongFile) {
  std::string Text = "\xEF\xBB\xBF\n<?xml version='1.0'?><all xmlns:p='u'>";
  for (int I = 0; I < 70'000; ++I)
    Text += fmt::format("\r\n<p:e a='>' p:n = \"é{}\"{}>", I,
                        I % 2 ? "/" : "></p:e");
  auto Doc = read(Text + "</all>");
  ASSERT_TRUE(Doc);
  uint32_t Line = 2;
  for (const xml::Element &E : Doc->root().children()) {
    ASSERT_EQ(S.Sources.spelling(E.loc()), "<p:e");
    ASSERT_EQ(S.Sources.spelling(E.locOf("n", "p")), E.get("n", "p"));
    ASSERT_EQ(S.Sources.position(E.loc()).Line, ++Line);
  }
  EXPECT_EQ(Line, 70'002U);
}

TEST_F(XmlTest, ReadsTheDeclaredEncoding) {
  auto Doc = read("<?xml version='1.0' encoding='Shift_JIS'?>\n"
                  "<a n='\x8F\xF3' m='x'/>");
  ASSERT_TRUE(Doc);
  EXPECT_EQ(Doc->root().get("n"), "状");
  EXPECT_EQ(S.Sources.describe(Doc->root().locOf("m")), "f:2:13");

  Doc = read(StringRef("\xFF\xFE<\0\xE9\0/\0>\0", 10));
  ASSERT_TRUE(Doc);
  EXPECT_EQ(Doc->root().Name, "é");
}

TEST_F(XmlTest, ExpandsPlainEntitiesOnly) {
  auto Doc = read("<!DOCTYPE a [<!ENTITY e 'x'>]><a n='&e;&amp;'> "
                  "&e;<b/>&e;<![CDATA[<]]> </a>");
  ASSERT_TRUE(Doc);
  EXPECT_EQ(Doc->root().get("n"), "x&");
  EXPECT_EQ(Doc->root().Text, "xx<");
  EXPECT_TRUE(read("<!DOCTYPE a SYSTEM 'absent.dtd'><a/>"));
  EXPECT_EQ(errorIn("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'>]><a>&e;</a>"),
            "f:1:43: entity 'e' is not plain text; entities that hold markup "
            "or name other files are not read");
}

TEST_F(XmlTest, ExplainsMistakes) {
  EXPECT_EQ(errorIn("<a>\n<b></a>"), "f:2:4: expected '</b>'");
  EXPECT_EQ(errorIn("<a><b/>"), "f:1:8: the file ends without '</a>'");
  EXPECT_EQ(errorIn("hello"), "f:1:1: this is not XML: expected '<'");
  EXPECT_EQ(errorIn("<a n='x && y'/>"), "f:1:9: write '&' as '&amp;' in XML");
  EXPECT_EQ(errorIn("<a n='caf\xE9 au lait'/>"),
            "f:1:10: byte 0xE9 is not UTF-8; save the file as UTF-8, or "
            "declare its encoding");
  EXPECT_EQ(errorIn("<?xml version='1.0' encoding='x9'?><a/>"),
            "f:1:31: unknown encoding 'x9'");
  std::string Deep;
  for (int I = 0; I < 100'000; ++I)
    Deep += "<a>";
  EXPECT_EQ(errorIn(Deep),
            "f:1:3001: elements nest more than 1000 deep, which is the limit");
}

TEST_F(XmlTest, EscapedTextReadsBack) {
  StringRef Text = "a<b>&\"c'\t\r\n]]>状";
  auto Doc = read("<a n='" + escapeXml(Text) + "' m='" +
                  escapeXml("\x01\xFF\xEF\xBF\xBF") + "'/>");
  ASSERT_TRUE(Doc);
  EXPECT_EQ(Doc->root().get("n"), Text);
  EXPECT_EQ(Doc->root().get("m"), "\uFFFD\uFFFD\uFFFD");
}
