"""Opens a simulation's film with VTK's own reader, for `suite/other_tools.rs`, and prints each frame as JSON."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def read_frame(path):
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    frame = reader.GetOutput()
    arrays = frame.GetPointData()
    names = [arrays.GetArrayName(index) for index in range(arrays.GetNumberOfArrays())]
    return {
        "spheres": frame.GetNumberOfVerts(),
        "triangles": frame.GetNumberOfPolys(),
        "positions": vtk_to_numpy(frame.GetPoints().GetData()).tolist(),
        **{name: vtk_to_numpy(arrays.GetArray(name)).tolist() for name in names},
    }


if __name__ == "__main__":
    # VTK raises nothing, and only prints what is wrong with a file.
    complaints = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(complaints)
    collection = Path(sys.argv[1])
    frames = []
    for entry in ElementTree.parse(collection).iter("DataSet"):
        frames.append({"time": float(entry.get("timestep")), **read_frame(collection.parent / entry.get("file"))})
    print(json.dumps({"frames": frames, "complaints": complaints.GetOutput()}))
