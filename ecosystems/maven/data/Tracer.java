import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;

/**
 * A debugger that every JVM of a check connects to, so that no class is rewritten. It sets a
 * one-time breakpoint on each instruction of the watched lines. The JVM knows no columns, so a line
 * has run only when all of its instructions have.
 *
 * The input has lines of "PROBE LINE PATH", where probe -1 only names a file. The output has
 * "PROBE ran" and "PROBE owed" lines, of which the last counts: a class that is loaded later may
 * hold more of the line.
 */
public class Tracer {
    /** The length of each instruction, by opcode; 0 where it varies. */
    static final String LENGTHS = "1".repeat(16) + "2323322222" + "1".repeat(28) + "22222"
        + "1".repeat(73) + "3" + "1".repeat(20) + "3".repeat(16) + "200111111" + "3333333"
        + "55323113311043355";

    static class Line {
        final List<String> probes = new ArrayList<>();
        final Set<String> known = new HashSet<>(), ran = new HashSet<>();
    }

    static final Map<String, Map<Integer, Line>> files = new HashMap<>();
    static PrintStream output;

    public static void main(String[] arguments) throws Exception {
        for (String row : Files.readAllLines(Paths.get(arguments[0]))) {
            String[] fields = row.split(" ", 3);
            Map<Integer, Line> lines = files.computeIfAbsent("/" + fields[2], path -> new HashMap<>());
            if (!fields[0].equals("-1"))
                lines.computeIfAbsent(Integer.valueOf(fields[1]), at -> new Line()).probes.add(fields[0]);
        }
        output = new PrintStream(new FileOutputStream(arguments[1]), true);
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(each -> each.name().endsWith("SocketListen")).findAny().get();
        Map<String, Connector.Argument> options = connector.defaultArguments();
        options.get("localAddress").setValue("127.0.0.1");
        options.get("port").setValue("0");
        String port = connector.startListening(options).replaceAll(".*:", "");
        options.get("port").setValue(port);
        System.out.println(port);
        for (;;) {
            try {
                VirtualMachine machine = connector.accept(options);
                new Thread(() -> follow(machine)).start();
            } catch (java.io.IOException | VMDisconnectedException goneAlready) {
                continue;
            }
        }
    }

    static void follow(VirtualMachine machine) {
        try {
            for (;;) {
                EventSet events = machine.eventQueue().remove();
                for (Event event : events) {
                    if (event instanceof VMStartEvent)
                        watchFiles(machine);
                    else if (event instanceof ClassPrepareEvent)
                        watchClass(((ClassPrepareEvent) event).referenceType());
                    else if (event instanceof BreakpointEvent)
                        ((Runnable) event.request().getProperty("hit")).run();
                }
                events.resume();
            }
        } catch (VMDisconnectedException | InterruptedException ended) {
            return;
        } catch (RuntimeException failure) {
            machine.dispose();
        }
    }

    static void watchFiles(VirtualMachine machine) {
        machine.setDefaultStratum("Java");
        files.keySet().stream().map(path -> path.replaceAll(".*/", "")).distinct().forEach(name -> {
            ClassPrepareRequest request = machine.eventRequestManager().createClassPrepareRequest();
            request.addSourceNameFilter(name);
            request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
            request.enable();
        });
    }

    static void watchClass(ReferenceType type) {
        try {
            String suffix = "/" + type.sourcePaths("Java").get(0);
            String[] paths = files.keySet().stream().filter(path -> path.endsWith(suffix)).toArray(String[]::new);
            if (paths.length == 1)
                for (Method method : type.methods())
                    if (!method.isBridge() && !method.isAbstract() && !method.isNative())
                        watchMethod(method, files.get(paths[0]));
        } catch (AbsentInformationException withoutLines) {
            return;
        }
    }

    static void watchMethod(Method method, Map<Integer, Line> lines) {
        ByteBuffer code = ByteBuffer.wrap(method.bytecodes());
        for (int at = 0; at < code.limit(); at = next(code, at)) {
            Location location = method.locationOfCodeIndex(at);
            Line line = lines.get(location.lineNumber("Java"));
            String id = method + "@" + at;
            if (line == null || !note(line, line.known, id))
                continue;
            BreakpointRequest request = method.virtualMachine().eventRequestManager().createBreakpointRequest(location);
            request.putProperty("hit", (Runnable) () -> {
                note(line, line.ran, id);
                request.disable();
            });
            request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
            request.enable();
        }
    }

    /** Adds an instruction to one of the line's sets, and tells whether it has yet to run. */
    static synchronized boolean note(Line line, Set<String> set, String id) {
        boolean wasWhole = !line.known.isEmpty() && line.ran.size() == line.known.size();
        set.add(id);
        boolean isWhole = line.ran.size() == line.known.size();
        if (isWhole != wasWhole)
            for (String probe : line.probes)
                output.println(probe + (isWhole ? " ran" : " owed"));
        return !line.ran.contains(id);
    }

    static int next(ByteBuffer code, int at) {
        int opcode = code.get(at) & 0xff, table = (at + 4) & ~3;
        switch (opcode) {
        case 0xaa: // tableswitch
            return table + 12 + 4 * (code.getInt(table + 8) - code.getInt(table + 4) + 1);
        case 0xab: // lookupswitch
            return table + 8 + 8 * code.getInt(table + 4);
        case 0xc4: // wide
            return at + ((code.get(at + 1) & 0xff) == 0x84 ? 6 : 4);
        default:
            return at + LENGTHS.charAt(opcode) - '0';
        }
    }
}
