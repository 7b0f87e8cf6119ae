// Prints what PlantUML's own parser finds in each file named on standard input,
// for diagram_peers.py: a fact on each line, with tabs between its fields.

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import net.atmp.CucaDiagram;
import net.sourceforge.plantuml.SourceStringReader;
import net.sourceforge.plantuml.abel.Entity;
import net.sourceforge.plantuml.abel.LeafType;
import net.sourceforge.plantuml.abel.Link;
import net.sourceforge.plantuml.classdiagram.ClassDiagram;
import net.sourceforge.plantuml.error.PSystemError;
import net.sourceforge.plantuml.klimt.creole.Display;
import net.sourceforge.plantuml.security.SFile;
import net.sourceforge.plantuml.sequencediagram.*;
import net.sourceforge.plantuml.statediagram.StateDiagram;

public class PlantUmlFacts {
  static PrintStream out;

  static void fact(Object... fields) {
    StringBuilder line = new StringBuilder();
    for (Object field : fields)
      line.append(String.valueOf(field).replaceAll("[\t\r\n]", " ")).append('\t');
    out.println(line);
  }

  static String text(Display shown) {
    return Display.isNull(shown) ? "" : String.join("\\n", shown.asList());
  }

  static String id(Entity entity) {
    return entity == null || entity.isRoot() ? "" : entity.getUid();
  }

  static void graph(CucaDiagram diagram) {
    for (var entities : java.util.List.of(diagram.groups(), diagram.leafs()))
      for (Entity entity : entities) {
        fact("node", id(entity), id(entity.getParentContainer()),
             entity.isGroup() ? entity.getGroupType() : entity.getLeafType(),
             text(entity.getDisplay()));
        if (entity.getLeafType() == LeafType.JSON || entity.getLeafType() == LeafType.MAP)
          continue;
        for (CharSequence line : entity.getBodier().getRawBody())
          fact("line", id(entity), line);
      }
    for (Link drawn : diagram.getLinks()) {
      Link link = drawn.isInverted() ? drawn.getInv() : drawn;
      if (!drawn.isInvis() && !(drawn.isHidden() && !drawn.getEntity1().isHidden() &&
                                !drawn.getEntity2().isHidden()))
        fact("link", id(link.getEntity1()), id(link.getEntity2()), text(link.getLabel()),
             link.getType().getDecor2(), link.getType().getDecor1());
    }
  }

  static void sequence(SequenceDiagram diagram) {
    for (Participant party : diagram.participants())
      fact("node", party.getCode(), "", "PARTY", text(party.getDisplay(false)));
    for (Event event : diagram.events()) {
      if (event instanceof AbstractMessage message) {
        if (message.getArrowConfiguration().isHidden())
          continue;
        String from = message.getParticipant1().getCode();
        String to = message.getParticipant2().getCode();
        if (message instanceof MessageExo border) {
          if (border.getType().name().startsWith("FROM"))
            from = "";
          else
            to = "";
        }
        fact("message", from, to, text(message.getLabel()));
      } else if (event instanceof Grouping frame) {
        fact("frame", frame.getType(), frame.getTitle());
      }
    }
  }

  public static void main(String[] unused) throws Exception {
    out = new PrintStream(System.out, false, "UTF-8");
    var paths = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String path; (path = paths.readLine()) != null;) {
      File file = new File(path);
      Object diagram = null;
      try {
        diagram = new SourceStringReader(Files.readString(file.toPath()),
                                         SFile.fromFile(file.getParentFile()))
                      .getBlocks().get(0).getDiagram();
      } catch (Exception refused) {
      }
      String kind = diagram instanceof StateDiagram      ? "statechart"
                    : diagram instanceof SequenceDiagram ? "scenario"
                    : diagram instanceof ClassDiagram    ? "ord"
                    : diagram == null || diagram instanceof PSystemError ? "refused"
                                                                         : "other";
      fact("file", path, kind);
      if (kind.equals("scenario"))
        sequence((SequenceDiagram) diagram);
      else if (kind.equals("statechart") || kind.equals("ord"))
        graph((CucaDiagram) diagram);
    }
    out.flush();
  }
}
